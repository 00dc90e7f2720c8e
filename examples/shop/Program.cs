// The program of the walk-throughs in the manual. Its argument chooses what goes wrong.
switch (args.FirstOrDefault())
{
    case "receipt":
        Shop.Receipts.Save(7, "/no/such/folder");
        break;
    case "shipping":
        Shop.Shipping.Run();
        break;
    default:
        Console.WriteLine($"{Shop.Prices.Cents(1.5)} {Shop.Prices.CentsUnchecked(1.5)}");
        break;
}
